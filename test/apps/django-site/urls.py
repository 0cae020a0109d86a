from django.contrib import admin
from django.urls import path
from shop.models import Category, Product

admin.site.register(Category, search_fields=["name"], ordering=["id"])
admin.site.register(
    Product,
    list_display=["name", "sku", "category", "price", "available"],
    list_filter=["available"],
    list_per_page=10,
    search_fields=["name", "sku"],
    autocomplete_fields=["category"],
)
urlpatterns = [path("admin/", admin.site.urls)]
